import { ApiError } from '@/lib/contract/errors';
import type { Viewer } from '@/lib/contract/session';
import type {
  GateAnswer,
  SettingsPatchBody,
  SettingsTestBody,
  SettingsView,
  TestAnswer,
} from '@/lib/contract/settings';
import type { ActionHost } from '@/lib/monitor/handle';
import { changesBetween } from '@/lib/settings/changes';
import type { LiveSettings } from '@/lib/settings/live';
import { channelsById } from '@/lib/settings/secrets';
import { viewOf, type Courier } from '@/lib/settings/view';
import { messageOf } from '@/lib/util/format';
import { beginDeed } from './commands/deeds';
import { changeGate } from './commands/gate';
import { askedBy, requireOperator, requireWriter } from './permission';

/** All that the settings routes may ask for. */
export class SettingsDesk {
  constructor(
    private readonly monitor: ActionHost,
    private readonly live: LiveSettings,
    private readonly courier: Courier,
  ) {}

  view(viewer: Viewer): SettingsView {
    requireOperator(viewer);
    this.live.reload();
    return viewOf(this.live, this.courier);
  }

  change({ settings, version, name }: SettingsPatchBody, viewer: Viewer): SettingsView {
    requireWriter(this.monitor, viewer);
    const draft = this.live.draft(settings, version);
    const changes = changesBetween(this.live.settings, draft.settings);
    if (changes.length === 0 && this.live.exists) return this.view(viewer);
    const detail = `${changes.join('; ') || 'The file was made'}.`;
    const end = beginDeed(this.monitor, { ...askedBy(viewer, { name }), action: 'change_settings', detail });
    try {
      this.live.save(draft);
    } catch (error) {
      end('failed', `${messageOf(error)} ${detail}`);
      throw error;
    }
    end('done', detail);
    return this.view(viewer);
  }

  async test({ id, name }: SettingsTestBody, viewer: Viewer): Promise<TestAnswer> {
    requireWriter(this.monitor, viewer);
    const channel = channelsById(this.live.settings).get(id);
    if (!channel) throw new ApiError(404, 'channel_not_found', 'No such channel is saved. Save it first.');
    const where = viewOf(this.live, this.courier).channels.find((own) => own.id === id)?.name;
    const end = beginDeed(this.monitor, {
      ...askedBy(viewer, { name }),
      action: 'test_channel',
      detail: `To ${where}.`,
    });
    const answer = await this.courier.test(channel);
    end(answer.ok ? 'done' : 'failed', answer.ok ? `It arrived: ${where}.` : `${where}: ${answer.error}.`);
    return answer;
  }

  installGate(viewer: Viewer): GateAnswer {
    return { profiles: changeGate(this.monitor, 'install', viewer) };
  }
}
