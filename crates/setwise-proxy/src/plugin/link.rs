//! An HTTP/2 connection to a provider, and unary calls on it.

use bytes::{Bytes, BytesMut};
use h2::client::{ResponseFuture, SendRequest};
use h2::server::SendResponse;
use h2::{Reason, RecvStream, SendStream};
use http::{HeaderMap, HeaderValue, Request, Response, request, response};
use tokio::net::UnixStream;

use crate::wire::frame::{frame, take_message};

/// The HTTP/2 flow-control window, large enough that a schema takes only a few round trips.
pub(crate) const WINDOW: u32 = 4 << 20;
/// The largest message that providers accept, plus gRPC's frame header.
const MAX_BODY: usize = (256 << 20) + 5;

#[derive(Clone)]
pub(crate) struct Link(SendRequest<Bytes>);

/// All that a provider answered to a unary call.
#[derive(Clone)]
pub(crate) struct Answer {
    head: response::Parts,
    pub(crate) body: Bytes,
    trailers: Option<HeaderMap>,
}

impl Link {
    pub(crate) async fn over(socket: UnixStream) -> Result<Self, h2::Error> {
        let (sender, connection) = h2::client::Builder::new()
            .initial_window_size(WINDOW)
            .initial_connection_window_size(4 * WINDOW)
            .handshake(socket)
            .await?;
        // If the connection fails, every call on it returns an error.
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Starts a call whose body is yet to be sent.
    pub(crate) async fn open(
        &self,
        head: request::Parts,
    ) -> Result<(ResponseFuture, SendStream<Bytes>), h2::Error> {
        self.0.clone().ready().await?.send_request(Request::from_parts(head, ()), false)
    }

    pub(crate) async fn call(&self, head: &request::Parts, body: Bytes) -> Result<Answer, h2::Error> {
        let (response, mut request) = self.open(head.clone()).await?;
        // A provider may answer, and close the stream, without reading.
        _ = request.send_data(body, true);
        let (head, mut stream) = response.await?.into_parts();
        Ok(Answer { head, body: collect(&mut stream).await?, trailers: stream.trailers().await? })
    }

    /// Makes a call of our own, which takes no arguments.
    pub(crate) async fn ask(&self, path: &str) -> Result<Answer, h2::Error> {
        self.call(&own_head(path)?, frame(&[])).await
    }

    /// As [`Self::ask`], for a call that streams its answers. `each` gets one message at a time.
    pub(super) async fn subscribe(&self, path: &str, each: impl Fn(Bytes)) -> Result<(), h2::Error> {
        let (response, mut request) = self.open(own_head(path)?).await?;
        request.send_data(frame(&[]), true)?;
        let (mut stream, mut unread) = (response.await?.into_body(), BytesMut::new());
        while let Some(chunk) = stream.data().await.transpose()? {
            stream.flow_control().release_capacity(chunk.len())?;
            unread.extend_from_slice(&chunk);
            std::iter::from_fn(|| take_message(&mut unread)).for_each(&each);
        }
        Ok(())
    }
}

fn own_head(path: &str) -> Result<request::Parts, h2::Error> {
    let request = Request::post(format!("http://localhost{path}"))
        .header("content-type", "application/grpc")
        .header("te", "trailers")
        .body(())
        .map_err(|_| Reason::INTERNAL_ERROR)?;
    Ok(request.into_parts().0)
}

pub(crate) async fn collect(stream: &mut RecvStream) -> Result<Bytes, h2::Error> {
    let mut body = BytesMut::new();
    while let Some(chunk) = stream.data().await.transpose()? {
        if body.len() + chunk.len() > MAX_BODY {
            return Err(Reason::ENHANCE_YOUR_CALM.into());
        }
        body.extend_from_slice(&chunk);
        stream.flow_control().release_capacity(chunk.len())?;
    }
    Ok(body.freeze())
}

impl Answer {
    /// A successful answer of our own.
    pub(crate) fn of(message: &[u8]) -> Self {
        Self { head: grpc_head(), body: frame(message), trailers: Some(status("0")) }
    }

    /// The gRPC error that Terraform would get from a provider process that has ended.
    pub(crate) fn unavailable() -> Self {
        let mut head = grpc_head();
        head.headers.extend(unavailable());
        Self { head, body: Bytes::new(), trailers: None }
    }

    /// Whether the call itself succeeded. Its message may still hold diagnostics.
    pub(crate) fn is_ok(&self) -> bool {
        self.trailers
            .as_ref()
            .and_then(|trailers| trailers.get("grpc-status"))
            .is_some_and(|status| status == "0")
    }

    pub(crate) fn send(self, respond: &mut SendResponse<Bytes>) -> Result<(), h2::Error> {
        let only_head = self.body.is_empty() && self.trailers.is_none();
        let mut stream = respond.send_response(Response::from_parts(self.head, ()), only_head)?;
        if !only_head {
            stream.send_data(self.body, self.trailers.is_none())?;
        }
        self.trailers.map_or(Ok(()), |trailers| stream.send_trailers(trailers))
    }
}

fn grpc_head() -> response::Parts {
    let mut head = Response::new(()).into_parts().0;
    head.headers.insert("content-type", HeaderValue::from_static("application/grpc"));
    head
}

fn status(code: &'static str) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    trailers.insert("grpc-status", HeaderValue::from_static(code));
    trailers
}

pub(super) fn unavailable() -> HeaderMap {
    let mut trailers = status("14");
    trailers.insert("grpc-message", HeaderValue::from_static("setwise lost its connection to the provider"));
    trailers
}
