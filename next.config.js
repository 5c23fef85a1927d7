/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  // Loading every route at once only delays the first page.
  experimental: { preloadEntriesOnStart: false },
  // `npm run typecheck` does this, and a user's first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
};

export default config;
