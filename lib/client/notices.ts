import { createContext, useContext } from 'react';

export interface Notice {
  isFailure: boolean;
  lines: string[];
}

export const NoticeContext = createContext<(notice: Notice | null) => void>(() => undefined);

/** Tells the person how an action went. It outlives the row that the action removes. */
export const useNotify = (): ((notice: Notice) => void) => useContext(NoticeContext);
