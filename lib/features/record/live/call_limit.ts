/** The calls that may still go upstream, shared by all tries. */
export class CallLimit {
  calls = 0;
  /** Whether a call has been refused. */
  isExceeded = false;
  readonly maxCalls: number;

  constructor(maxCalls: number = Infinity) {
    this.maxCalls = maxCalls;
  }

  take(): boolean {
    this.isExceeded ||= this.calls >= this.maxCalls;
    if (!this.isExceeded) this.calls++;
    return !this.isExceeded;
  }
}
