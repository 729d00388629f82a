import { answerMcp } from '@/lib/mcp/http';
import { route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ POST: answerMcp });
