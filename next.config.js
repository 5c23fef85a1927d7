/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  // Loading every route at once only delays the first page.
  experimental: { preloadEntriesOnStart: false },
  images: { unoptimized: true },
};

export default config;
