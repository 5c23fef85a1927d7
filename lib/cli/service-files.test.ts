import plist from 'plist';
import { expect, it } from 'vitest';
import { serviceFileFor } from './service-files';

it('gives launchd the command word for word, and Windows a plain refusal', () => {
  const launch = { command: ['/opt/node', '--home', '/a <b> & "c"'], env: { PATH: '/opt' } };
  expect(plist.parse(serviceFileFor('darwin', launch, {}).text)).toMatchObject({
    ProgramArguments: launch.command,
    EnvironmentVariables: launch.env,
    KeepAlive: true,
  });
  expect(() => serviceFileFor('win32', launch, {})).toThrow('logon task');
});
