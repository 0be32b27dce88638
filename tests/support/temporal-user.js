import { connect } from '../../client/temporal/connect.ts';

const { address } = await connect();
process.send(address);
process.on('disconnect', () => process.exit());
