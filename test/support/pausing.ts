import { comeToGate } from '@/lib/demo/sim-gate';
import { calling } from './stories';
import { NOW, OPERATOR, world } from './world';

/** A world whose workers have the gate, unless told otherwise. */
export function pausing(guardrails = {}, policy = {}) {
  const w = world({ policy: { ...policy, guardrails: { profiles: new Map(), ...guardrails } } });
  const waits = ({ id }) => comeToGate(w.home.root, 'default', w.board, id, w.now);
  const worker = ({ hasGate = true, ...options } = {}) => {
    const made = calling(w, options.id ? w.now : NOW, { isLooping: false, ...options });
    if (hasGate) waits(made);
    return made;
  };
  const settle = async () => {
    for (let turn = 0; turn < 3; turn += 1) await (w.look(), w.control.turn());
    return w.look();
  };
  return {
    ...{ w, waits, worker, settle },
    pause: async (body) => (w.look(), (await w.service.pause(body, OPERATOR)).id),
    resume: (id, body = {}) => w.service.resume(id, body, OPERATOR),
    statusesOf: (...cards) => cards.map((card) => w.board.row(card.id ?? card).status),
    pauses: () => w.service.pauses().pauses,
  };
}
