//! Forwards a call as it comes, in both directions at once, without reading it.

use std::future::{pending, poll_fn};

use bytes::Bytes;
use h2::server::SendResponse;
use h2::{Reason, RecvStream, SendStream};
use http::{Request, Response};

use super::link::{Answer, Link, unavailable};

/// Returns once the provider has answered in full, or either side has given up. Dropping a
/// stream resets it, which is how a cancellation reaches the other side.
pub(crate) async fn relay(
    link: &Link,
    request: Request<RecvStream>,
    mut respond: SendResponse<Bytes>,
) -> Result<(), h2::Error> {
    let (head, mut from_cli) = request.into_parts();
    let Ok((response, mut to_provider)) = link.open(head).await else {
        return Answer::unavailable().send(&mut respond);
    };
    let upward = async {
        // The provider may stop reading and still answer; the CLI's reset is seen below.
        _ = pump(&mut from_cli, &mut to_provider).await;
        pending().await
    };
    let downward = async {
        let Ok(response) = unless_cancelled(&mut respond, response).await? else {
            return Answer::unavailable().send(&mut respond);
        };
        let (head, mut from_provider) = response.into_parts();
        let only_head = from_provider.is_end_stream() && head.headers.contains_key("grpc-status");
        let mut to_cli = respond.send_response(Response::from_parts(head, ()), only_head)?;
        if !only_head && pump(&mut from_provider, &mut to_cli).await.is_err() {
            to_cli.send_trailers(unavailable())?;
        }
        Ok(())
    };
    tokio::select! {
        never = upward => never,
        done = downward => done,
    }
}

/// Waits for `work`, unless the CLI gives up the call first.
pub(crate) async fn unless_cancelled<T>(
    respond: &mut SendResponse<Bytes>,
    work: impl Future<Output = T>,
) -> Result<T, h2::Error> {
    tokio::select! {
        done = work => Ok(done),
        reset = poll_fn(|context| respond.poll_reset(context)) => Err(reset?.into()),
    }
}

/// Takes no more from one side than the other can accept.
async fn pump(from: &mut RecvStream, to: &mut SendStream<Bytes>) -> Result<(), h2::Error> {
    loop {
        let next = tokio::select! {
            next = from.data() => next.transpose()?,
            reset = poll_fn(|context| to.poll_reset(context)) => return Err(reset?.into()),
        };
        let Some(mut chunk) = next else { break };
        while !chunk.is_empty() {
            to.reserve_capacity(chunk.len());
            while to.capacity() == 0 {
                poll_fn(|context| to.poll_capacity(context)).await.ok_or(Reason::CANCEL)??;
            }
            let length = to.capacity().min(chunk.len());
            to.send_data(chunk.split_to(length), false)?;
            from.flow_control().release_capacity(length)?;
        }
    }
    match from.trailers().await? {
        Some(trailers) => to.send_trailers(trailers),
        None => to.send_data(Bytes::new(), true),
    }
}
