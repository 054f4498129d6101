/* Credentials that the application fetches for remote stores. */
#ifndef ZARR_CREDENTIALS_H
#define ZARR_CREDENTIALS_H

#include "zarr/callback.h"
#include "zarr/options.h"

ZARR_BEGIN_DECLS

/* What a credentials callback fills in. Valid until the callback returns. */
typedef struct zarr_credentials zarr_credentials;

/* Sets one part. The text is copied, and no message ever shows it.
 *
 *   access_key_id, secret_access_key  S3, or an HMAC key of Google Cloud Storage
 *   session_token                     S3, with a temporary key
 *   bearer_token                      Google Cloud Storage, Azure or HTTP
 *   account_key, sas_token            Azure
 *
 * Returns ZARR_INVALID_ARGUMENT for another key, or for a value with a line break inside. */
ZARR_API zarr_status zarr_credentials_set(zarr_credentials *credentials, const char *key, const char *value);

/* Says for how many seconds from now they hold. Without this they hold until a server refuses them. */
ZARR_API zarr_status zarr_credentials_set_lifetime(zarr_credentials *credentials, int64_t seconds);

/* Fills in the credentials for the store at `url`; setting none means anonymous access. */
typedef zarr_status (*zarr_credentials_fn)(void *user, const char *url, zarr_credentials *credentials,
                                           zarr_call *call);

/* Makes remote stores that are opened with `options` get their credentials from `fetch`, and not from
 * other options, variables or files. NULL removes the callback.
 *
 * It is called before a store's first request, again shortly before the credentials expire, and when
 * a server refuses them. If it fails while the old ones still hold, those stay in use. It runs on any
 * thread, for each store one call at a time, and must not use that store. `destroy` runs once the
 * options and all those stores are released. */
ZARR_API zarr_status zarr_options_set_credentials(zarr_options *options, zarr_credentials_fn fetch,
                                                  void *user, zarr_destroy_fn destroy);

ZARR_END_DECLS

#endif
