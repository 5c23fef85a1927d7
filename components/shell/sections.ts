export const SECTIONS = { '/': 'Boards', '/triage': 'Triage', '/spend': 'Spend', '/audit': 'Audit', '/wall': 'Wall' };
