import { type Client, isGrpcServiceError } from '@temporalio/client';
import { arrayFromPayloads } from '@temporalio/common';

const GRPC_NOT_FOUND = 5;

/** The first argument that a workflow of this type was started with. Unlike a query, this needs no worker. */
export async function readStart<T>(client: Client, workflowId: string, type: string): Promise<T | undefined> {
  const { namespace, loadedDataConverter: converter } = client.options;
  const response = await client.workflowService
    .getWorkflowExecutionHistory({ namespace, execution: { workflowId }, maximumPageSize: 1 })
    .catch((error) => {
      if (!isGrpcServiceError(error) || error.code !== GRPC_NOT_FOUND) throw error;
    });
  const started = response?.history?.events?.[0]?.workflowExecutionStartedEventAttributes;
  if (started?.workflowType?.name !== type) return undefined;
  let payloads = started.input?.payloads ?? [];
  for (const codec of converter.payloadCodecs) payloads = await codec.decode(payloads);
  return arrayFromPayloads(converter.payloadConverter, payloads)[0] as T;
}
