// Receivers that hold a sender to each service's documented limits. `now` gives the time in seconds.

function slack(now) {
  let lastAt = -Infinity;
  return ({ body }) => {
    const { blocks } = JSON.parse(body);
    if (blocks.some(({ text }) => text.text.length < 1 || text.text.length > 3000)) return [400, {}, 'invalid_payload'];
    if (now() - lastAt < 1) return [429, { 'Retry-After': '30' }];
    lastAt = now();
    return [200, {}, 'ok'];
  };
}

/** Only then does Discord say whether it saved a message. */
export const waitsForSave = (url) => /[?&]wait=true(&|$)/.test(url);

function discord(now) {
  let bucket = { left: 0, resetAt: -Infinity };
  return ({ url, body }) => {
    const { content } = JSON.parse(body);
    if (!content || content.length > 2000) return [400, {}, '{"code": 50035}'];
    if (now() >= bucket.resetAt) bucket = { left: 5, resetAt: now() + 2.5 };
    const wait = bucket.resetAt - now();
    if (bucket.left === 0)
      return [429, { 'Retry-After': String(Math.ceil(wait)) }, JSON.stringify({ retry_after: wait })];
    bucket.left -= 1;
    const headers = { 'X-RateLimit-Remaining': String(bucket.left), 'X-RateLimit-Reset-After': String(wait) };
    return waitsForSave(url) ? [200, headers, JSON.stringify({ id: '1', content })] : [204, headers];
  };
}

function ntfy(now) {
  const [startedAt, sent] = [now(), []];
  return ({ body }) => {
    // ntfy would make it an attachment, which is as bad.
    if (Buffer.byteLength(body) >= 4096) return [413];
    if (sent.length >= 250) return [429, {}, '{"code": 42908}'];
    if (sent.length >= 60 + Math.floor((now() - startedAt) / 5)) return [429, {}, '{"code": 42901}'];
    sent.push(body);
    return [200];
  };
}

export const CHATS = { slack, discord, ntfy };
