import { useMutation, type UseMutationOptions, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';

// Kept for the whole page: a quick answer can put another button under the second click.
let isSecondClick = false;
if (typeof document !== 'undefined')
  document.addEventListener('click', ({ detail }) => (isSecondClick = detail > 1), { capture: true });

export type Sender<Answer, Order> = Omit<UseMutationResult<Answer, Error, Order>, 'mutateAsync'>;

/** Sends nothing on the second click of a double click, or while an order is out. A button is disabled too late for that. */
export function useSendOnce<Answer, Order>(options: UseMutationOptions<Answer, Error, Order>): Sender<Answer, Order> {
  const isOut = useRef(false);
  const mutation = useMutation({
    ...options,
    onSettled: async (...outcome) => {
      try {
        await options.onSettled?.(...outcome);
      } finally {
        isOut.current = false;
      }
    },
  });
  const mutate: typeof mutation.mutate = (...order) => {
    if (isOut.current || isSecondClick) return;
    isOut.current = true;
    mutation.mutate(...order);
  };
  return { ...mutation, mutate };
}
