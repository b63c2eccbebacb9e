const AT_ONCE = 32;

/** Does a job so many times, with as many in flight as the floor has. */
export async function atOnce(
  count: number,
  job: (index: number) => Promise<unknown>,
): Promise<void> {
  const indexes = Array.from({ length: count }).keys();
  const worker = async (): Promise<void> => {
    for (const index of indexes) await job(index);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}
