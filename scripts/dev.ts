// Serves the demo with hot reload. Next reloads pages and routes; `tsx watch` restarts this for the rest of lib.
import { main } from '@/lib/cli/main';
import { dirname } from 'node:path';

await main([...process.argv.slice(0, 2), '--demo', ...process.argv.slice(2)], dirname(import.meta.dirname));
