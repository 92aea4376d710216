/** All of `src/thread` as one script. The build writes it. */
declare const source: string;
export default source;
