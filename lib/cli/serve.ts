import { senderWith } from '@/lib/alerts/channels/send';
import { courierFor } from '@/lib/alerts/courier';
import { startAlerts, type RunningAlerts } from '@/lib/alerts/start';
import { AccessGuard } from '@/lib/api/guard';
import { Keyring } from '@/lib/api/keyring';
import { IS_DEVELOPMENT } from '@/lib/api/request-checks';
import { isLoopback } from '@/lib/util/loopback';
import { provideService } from '@/lib/api/runtime';
import { startChat } from '@/lib/chat/start';
import { Control } from '@/lib/control/control';
import { ledgerHome, resolveHome } from '@/lib/hermes/host/home';
import { endAbandonedCommands } from '@/lib/hermes/write/hands';
import { planAsker } from '@/lib/hermes/host/plan-usage';
import { log, logFailure, startLog } from '@/lib/log/log';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { Service } from '@/lib/service/service';
import { SettingsDesk } from '@/lib/service/settings-desk';
import { ServerLock } from '@/lib/store/server-lock';
import { hasTokens } from '@/lib/store/tokens';
import { messageOf, plural } from '@/lib/util/format';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { followSettings, reportLoaded } from './live-settings';
import { hermesHostOf, isNothingToWatch, prepareMonitor } from './open-monitor';
import type { Options } from '@/lib/settings/options';
import { UsageError } from '@/lib/util/usage-error';

/** An alert that is on its way gets this long to be crossed off, so that a restart does not repeat it. */
const ALERT_GRACE_MS = 500;

/** How often to look for a plan that is due to be asked about. */
const PLAN_LOOK_MS = 2000;

const STORE_LOCK_WAIT_MS = 100;

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export function addressOf(host: string, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? hostname() : isIPv6(host) ? `[${host}]` : host;
  return `http://${name}:${port}`;
}

async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const isBusy = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new UsageError(
      isBusy
        ? `Port ${port} is already in use on ${host}. Choose another with --port.`
        : `Cannot listen on ${host}:${port}: ${messageOf(error)}.`,
    );
  }
  return (server.address() as AddressInfo).port;
}

async function loadNext(dir: string, host: string, port: number, httpServer: Server): Promise<Handler> {
  const { default: next } = await import('next');
  const app = next({ dev: IS_DEVELOPMENT, httpServer, dir, hostname: host, port, quiet: true });
  await app.prepare();
  return app.getRequestHandler();
}

export async function serve(options: Options, packageRoot: string, version: string): Promise<void> {
  const { host, publicUrl } = options.access;
  startLog(options.logLevel ?? 'info');

  const isFallback = !options.demo && isLoopback(host) && isNothingToWatch(options);
  const isDemo = Boolean(options.demo) || isFallback;
  let alerts: RunningAlerts | null = null;
  const settings = followSettings(options, isDemo);
  const problems = (): RatedProblem[] => [...keyring.problems(), ...settings.problems(), ...(alerts?.problems() ?? [])];
  const { store, open } = prepareMonitor(options, isDemo, problems, settings);
  if (!isLoopback(host) && !hasTokens(store)) {
    throw new UsageError(`Serving on ${host} needs a token. Make one with: lapsewatch token add NAME --role operator`);
  }

  // Longer than a proxy keeps an idle connection, or it could send a request down one that is just closing.
  const server = createServer({ keepAliveTimeout: 65_000 });
  const port = await listen(server, host, options.port);
  const address = addressOf(host, port);
  const link = publicUrl ?? address;
  const home = resolveHome(options, process.env);
  const lock = new ServerLock(store.folder, isDemo ? '' : ledgerHome(home));
  if (!lock.take(`process ${process.pid} on ${hostname()}, at ${address}`))
    throw new UsageError(
      `Another Lapsewatch already watches this home with this data folder: ${lock.holder}. Use that one, or stop it first.`,
    );
  if (!isDemo) {
    endAbandonedCommands(home);
    reportLoaded(settings, options, link);
  }
  process.once('exit', () => {
    if (!isDemo) endAbandonedCommands(home, process.pid);
    lock.release();
  });
  log.info({ version, node: process.version, address }, 'Starting');
  const keyring = new Keyring(store);
  const { monitor, hands } = open();
  const build = IS_DEVELOPMENT ? 'development' : readFileSync(join(packageRoot, '.next', 'BUILD_ID'), 'utf8');
  const info = { version, build, isDemo, isReadOnly: options.policy.isReadOnly, frozenAt: options.now ?? null };
  const control = new Control(monitor, hands);
  const send = isDemo || options.now !== undefined ? null : senderWith(hermesHostOf(options));
  const desk = new SettingsDesk(monitor, settings, courierFor(monitor, link, send));
  const service = new Service(monitor, info, control.reconciler, desk);
  provideService(service);

  store.waitForLocks(STORE_LOCK_WAIT_MS);
  const guard = new AccessGuard(keyring, options.access);
  const next = loadNext(packageRoot, host, port, server);
  server.on('request', async (request, response) => {
    if (request.headers.accept?.includes('text/html')) monitor.standAside();
    try {
      if (await guard.admit(request, response)) await (await next)(request, response);
    } catch (error) {
      logFailure(error, { part: 'server' });
      response.destroy();
    }
  });
  if (send) alerts = startAlerts(monitor, settings, link, send);
  // Node undoes nohup. Output that goes elsewhere than a terminal shows that the server is meant to outlive it.
  process.on('SIGHUP', () => undefined);
  process.stdout.on('error', () => undefined);
  for (const signal of ['SIGTERM', 'SIGINT', ...(process.stdout.isTTY ? ['SIGHUP'] : [])]) {
    process.once(signal, async () => {
      log.info({ signal }, 'Stopping');
      server.close().closeAllConnections();
      await Promise.race([alerts?.sent(), sleep(ALERT_GRACE_MS)]);
      monitor.stop();
      process.exit(0);
    });
  }
  await next;
  monitor.start();
  control.start();
  if (alerts) startChat({ monitor, reconciler: control.reconciler, channels: () => settings.alerts.channels });
  if (!isDemo && options.now === undefined) {
    const asker = planAsker(hermesHostOf(options));
    const ask = (): void => void monitor.planWatcher.ask(asker).catch((error) => logFailure(error, { part: 'plans' }));
    setInterval(ask, PLAN_LOOK_MS).unref();
  }

  const watching = `${plural(monitor.boards.length, 'board')} in ${monitor.home.pinnedFile ?? monitor.home.kanbanRoot}`;
  if (isFallback) console.log('No Hermes home was found, so this is the demo. Name a real one with --home.');
  console.log(
    `Lapsewatch is at ${address}, ${isDemo ? 'showing a demo with simulated boards' : `watching ${watching}`}.`,
  );
  if (options.now !== undefined)
    console.log(`The clock is frozen at ${new Date(options.now * 1000).toISOString()}, and no alerts are sent.`);

  if (publicUrl && !hasTokens(store))
    log.warn('public_url is set, so nobody can sign in until you run: lapsewatch token add NAME');
}
