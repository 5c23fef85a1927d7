import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

const BOT = 'hermes';

/** Just enough of an IRC server, on loopback, for Hermes's gateway and `hermes send`. The test speaks for the people. */
export async function ircServer(channel) {
  const sockets = new Set();
  const said = [];
  let gateway;
  const server = createServer((socket) => {
    sockets.add(socket);
    let nick;
    const lines = createInterface(socket).on('error', () => socket.destroy());
    lines.on('line', (line) => {
      const [, command, target, text] = /^(\S+) ?(\S*)(?: :(.*))?/.exec(line) ?? [];
      if (command === 'NICK') nick = target;
      if (command === 'USER') socket.write(`:irc.test 001 ${nick} :Welcome\r\n`);
      if (command === 'JOIN') socket.write(`:irc.test 366 ${nick} ${target} :End of names\r\n`);
      if (command === 'JOIN' && nick === BOT) gateway = socket;
      if (command === 'PRIVMSG') said.push({ target, text });
      if (command === 'QUIT') socket.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return {
    env: {
      IRC_SERVER: '127.0.0.1',
      IRC_PORT: String(server.address().port),
      IRC_USE_TLS: 'false',
      IRC_NICKNAME: BOT,
      IRC_CHANNEL: channel,
      IRC_HOME_CHANNEL: channel,
    },
    hasGateway: () => gateway !== undefined,
    say: (nick, text) => gateway.write(`:${nick}!${nick}@irc.test PRIVMSG ${BOT} :${text}\r\n`),
    /** All that a person or a channel has been sent, as it reads. */
    heardBy: (name) =>
      said
        .flatMap(({ target, text }) => (target === name ? text : []))
        .join('\n')
        .replaceAll('\u2060', ''),
  };
}
