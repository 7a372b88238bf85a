//! Hands the SDK calls of functions in this process to the endpoint, with no socket between.

use std::sync::{Arc, OnceLock, Weak};

use anyhow::{Context, Result};
use aws_smithy_runtime_api::client::{
    http::{
        HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
    },
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
};
use axum::{
    body::{Bytes, to_bytes},
    extract::State,
    http::Response,
};

use super::{Cloud, endpoint};

/// The functions are part of the cloud that they call, so it is set after they are created.
#[derive(Debug, Clone, Default)]
pub struct Connector(Arc<OnceLock<Weak<Cloud>>>);

impl Connector {
    pub fn connect_to(&self, cloud: &Arc<Cloud>) {
        self.0.get_or_init(|| Arc::downgrade(cloud));
    }

    pub fn http_client(&self) -> SharedHttpClient {
        let connector = SharedHttpConnector::new(self.clone());
        http_client_fn(move |_, _| connector.clone())
    }

    async fn serve(self, request: HttpRequest) -> Result<HttpResponse> {
        let cloud = self.0.get().and_then(Weak::upgrade).context("the stack has stopped")?;
        let (head, body) = request.try_into_http1x()?.into_parts();
        let body = Bytes::copy_from_slice(body.bytes().context("the body is a stream")?);
        let (head, body) = endpoint::serve(State(cloud), head.method, head.uri, head.headers, body)
            .await
            .into_parts();
        Ok(Response::from_parts(head, to_bytes(body, usize::MAX).await?.into()).try_into()?)
    }
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let answer = self.clone().serve(request);
        HttpConnectorFuture::new(async { answer.await.map_err(|it| ConnectorError::io(it.into())) })
    }
}
