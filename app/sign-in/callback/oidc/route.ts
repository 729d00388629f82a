export { finishSignOn as GET } from '@/lib/server/sign-on';
