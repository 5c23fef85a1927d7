// A bundle that is split keeps only the default export of a CommonJS package that is imported on demand.
export { EnvHttpProxyAgent, fetch } from 'undici';
