import type { Coverage } from '@/lib/contract/set-up';
import { gateInstalls } from '@/lib/hermes/host/gate-installs';
import type { Boards } from '@/lib/monitor/handle';

export const coverage = ({ home }: Boards): Coverage => ({ gates: gateInstalls(home) });
