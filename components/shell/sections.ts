export const SECTIONS = {
  '/': 'Boards',
  '/triage': 'Triage',
  '/waves': 'Waves',
  '/spend': 'Spend',
  '/audit': 'Audit',
  '/settings': 'Settings',
  '/wall': 'Wall',
};
