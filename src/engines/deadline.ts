/** Whether `work` succeeds in time. It is not cancelled, and its failure is not reported. */
export function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), ms);
    void work
      .then(
        () => true,
        () => false,
      )
      .then((succeeded) => {
        clearTimeout(timer);
        resolve(succeeded);
      });
  });
}
