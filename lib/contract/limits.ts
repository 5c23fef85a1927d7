export const LIMITS = {
  requestBytes: 256 * 1024,
  cardsPerUnblock: 500,
  noteCharacters: 2000,
  nameCharacters: 80,
  streams: 1000,
  listed: 1000,
  acknowledgeSeconds: 30 * 86400,
};
