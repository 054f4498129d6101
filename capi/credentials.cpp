#include "zarr/credentials.h"

#include <ctime>

#include "call.h"
#include "handles.h"

using namespace zarr::capi;

struct zarr_credentials {
  Credentials value;
};

zarr_status zarr_credentials_set(zarr_credentials* credentials, const char* key, const char* value) {
  return guard([&] {
    if (!not_null(credentials, "credentials")->value.set(not_null(key, "key"), not_null(value, "value")))
      throw Error(Kind::invalid_argument, "unknown credential; the choices are ",
                  join(Credentials::keys(), ", "));
  });
}

zarr_status zarr_credentials_set_lifetime(zarr_credentials* credentials, int64_t seconds) {
  return guard([&] {
    if (seconds < 0) throw Error(Kind::invalid_argument, "a lifetime of ", seconds, " seconds is negative");
    not_null(credentials, "credentials")->value.expires =
        std::time(nullptr) + std::min(seconds, INT64_MAX / 2);
  });
}

zarr_status zarr_options_set_credentials(zarr_options* options, zarr_credentials_fn fetch, void* user,
                                         zarr_destroy_fn destroy) {
  return guard([&] {
    const CredentialSource source = [fetch, owned = own_user_data(user, destroy)](const std::string& url) {
      zarr_credentials credentials;
      zarr_call call;
      const zarr_status status = fetch(owned.get(), url.c_str(), &credentials, &call);
      call.check(status, "credentials");
      return credentials.value;
    };
    not_null(options, "options")->list.change([&](OptionList& list) {
      list.credential_source = fetch != nullptr ? source : CredentialSource();
    });
  });
}
