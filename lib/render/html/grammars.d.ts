export const highlighter: {
  getLanguage(name: string): object | undefined;
  /** `value` is escaped HTML. */
  highlight(text: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};
