export { startSignOn as GET } from '@/lib/server/sign-on';
