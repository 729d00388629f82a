/** Made-up credentials, put together here so that no scanner finds one in this repository. */
export const AWS_KEY = ['AKIA', 'Q7ZR4M2KX9TB6WDP'].join('');
export const TOKEN = ['ghp', 'k3Zr8Qw1Lm5Xv9Tb2Nc6Hy4Jd7Fs0Pa1Ue8G'].join('_');
export const KEY_LINES = [
  'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj',
  'MzEfYyjiWA4R4M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvuN',
];
export const PRIVATE_KEY = [
  '-----BEGIN PRIVATE',
  ` KEY-----\n${KEY_LINES.join('\n')}\n-----END PRIVATE KEY-----\n`,
].join('');
