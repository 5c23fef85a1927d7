import type { Intent } from '@/lib/contract/intents';
import type { Hands } from '@/lib/hermes/write/hands';
import type { BoardControls } from '@/lib/monitor/handle';
import { saveIntent } from '@/lib/store/intents';
import type { AuditChange } from '@/lib/store/audit';

/** The target has moved on, so the intent is dropped and never replayed. */
export class Overtaken extends Error {}

/** A step did not take. `complaint` is error text, for operators only. */
export class Setback extends Error {
  constructor(
    message: string = '',
    readonly complaint: string = '',
  ) {
    super(message);
  }
}

/** One try at an intent. Every step first looks whether it has been done, so a try can stop anywhere and another follow. */
export class Pass<Wish = unknown, Steps extends object = object> {
  /** A sentence for each step that is known to have been made. */
  readonly made: string[] = [];
  /** The step in hand, as a sentence for when it fails. */
  left = 'It has not begun.';

  constructor(
    readonly intent: Intent<Wish, Steps>,
    readonly board: BoardControls,
    readonly hands: Hands,
  ) {}

  /** Saves what a later try must know, before the step that needs it is made. */
  note(steps: Partial<Steps>, change: AuditChange = {}): void {
    const noted = { ...this.intent.steps, ...steps };
    this.board.record((store) => saveIntent(store, { ...this.intent, steps: noted }, change));
    this.intent.steps = noted;
  }
}
