import { whoamiOnBoard } from '@/lib/operations/board/whoami';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(whoamiOnBoard, {
    about: "As `deck board whoami`, for the server's tokens.",
  }),
});
