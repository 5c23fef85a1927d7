import fc from 'fast-check';

/** The places where a secret turns up in everyday text. */
export const HIDING_PLACES: ((secret: string) => string)[] = [
  (s) => `DJANGO_SECRET_KEY=${s}`,
  (s) => `export MAILGUN_KEY='${s}'`,
  (s) => `MAILGUN_KEY: ${s}`,
  (s) => `DB_PASS=a&b;${s}`,
  (s) => `MYSQL_PWD=${s} mysql`,
  (s) => `Server=db;Uid=sa;Pwd=${s};`,
  (s) => JSON.stringify({ secretKey: s }),
  (s) => JSON.stringify({ password: `a" ${s}` }),
  (s) => JSON.stringify({ body: JSON.stringify({ password: `two ${s}` }) }),
  (s) => JSON.stringify(JSON.stringify({ body: JSON.stringify({ api_key: s }) })),
  (s) => JSON.stringify({ auths: { 'registry.example': { auth: s } } }),
  (s) => JSON.stringify({ Authorization: `Token ${s}` }),
  (s) => `password="cut ${s}`,
  (s) => `postgres://app:p@${s}@db.example/shop`,
  (s) => `redis://:${s}/x@cache.example:6379`,
  (s) => `https://hooks.slack.com/services/T0001/B0001/${s}`,
  (s) => `https://discord.com/api/webhooks/123456789/${s}`,
  (s) => `https://api.telegram.org/bot123456789:${s}${s}${s}/getMe`,
  (s) => `aws configure set aws_secret_access_key ${s}`,
  (s) => `mysql -u root -p${s} shop`,
  (s) => `sshpass -p ${s} ssh host`,
  (s) => `redis-cli -h cache -a ${s}`,
  (s) => `curl -u lead:${s} https://shop.example`,
  (s) => `deploy --token ${s}`,
  (s) => `Cookie: theme=dark; sid=${s}`,
  (s) => `Set-Cookie: sid=${s}; HttpOnly`,
  (s) => `\u001b[1mAPI_TOKEN\u001b[0m=\u001b[32m${s}\u001b[0m`,
  (s) => JSON.stringify(`\u001b[31msk-${s}\u001b[0m`),
  (s) => `the password is ${s}`,
];

/** Too short to be masked for looking random, so only its place can give it away. */
export const secrets = fc.stringMatching(/^[A-Z][a-z]\d[A-Za-z\d]{11}$/);
