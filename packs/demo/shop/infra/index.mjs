/** No code imports these, yet payments must live within them: that is why the two are coupled. */
export const PAYMENTS = { gatewayTimeoutMs: 4000, requestTimeoutMs: 15_000 };
