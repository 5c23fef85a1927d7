// Loaded into the server. Between two messages from the benchmark, it notes the longest that the event loop stood still.
import { monitorEventLoopDelay } from 'node:perf_hooks';

const delays = monitorEventLoopDelay({ resolution: 10 });
process.on('message', (message) => {
  process.send?.(delays.max / 1e6);
  delays.reset();
  if (message === 'start') delays.enable();
  else delays.disable();
});
