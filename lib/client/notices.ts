export interface Notice {
  isFailure: boolean;
  lines: string[];
}

/** Tells the person how an action went. A failure stays until it is dismissed. */
export function notify({ isFailure, lines: [first, ...rest] }: Notice): void {
  void import('sonner').then(({ toast }) =>
    toast[isFailure ? 'error' : 'success'](first, {
      id: 'result',
      description: rest.join('\n') || undefined,
      duration: isFailure ? Infinity : 6000,
    }),
  );
}
