export const SECTIONS = {
  '/': 'Boards',
  '/triage': 'Triage',
  '/report': 'Report',
  '/waves': 'Waves',
  '/spend': 'Spend',
  '/audit': 'Audit',
  '/settings': 'Settings',
  '/wall': 'Wall',
};
