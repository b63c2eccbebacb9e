/** Property tests are repeatable. Set SEED to explore other inputs. */
export const seed = Number(process.env.SEED ?? 20_261_225);
