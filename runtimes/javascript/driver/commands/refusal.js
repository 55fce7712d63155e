// How a command ends when it cannot do as it was asked: with a message, and no stack.

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}
