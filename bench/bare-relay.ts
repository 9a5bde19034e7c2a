/** The floor for a relay: bare `ws`, which passes each frame on to the sender's partner. */
import { WebSocketServer, type WebSocket } from 'ws';

const sockets = new Map<string | undefined, WebSocket>();
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
server.on('listening', () => console.log(JSON.stringify(server.address())));
server.on('connection', (socket, { url = '' }) => {
  const [, own, other] = url.split('/');
  sockets.set(own, socket);
  socket.on('message', (data: Buffer) => sockets.get(other)?.send(data));
});
