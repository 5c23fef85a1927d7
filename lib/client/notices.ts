/** Tells the person how an action went. A failure stays until it is dismissed. */
export function notify([first, ...rest]: string[], isFailure: boolean = false): void {
  void import('sonner').then(({ toast }) =>
    toast[isFailure ? 'error' : 'success'](first, {
      id: 'result',
      description: rest.join('\n') || undefined,
      duration: isFailure ? Infinity : 6000,
    }),
  );
}

export const notifyFailure = ({ message }: Error): void => notify([message], true);
