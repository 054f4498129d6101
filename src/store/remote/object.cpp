#include "store/remote/object.h"

#include <algorithm>
#include <thread>

#include "base/threads/parallel.h"
#include "store/remote/gzip_encoding.h"

namespace zarr::core {
namespace {

// One connection carries only so much, so more than this is fetched over several.
constexpr size_t most_per_request = 16 * round_trip_bytes;

// Which bytes of the object a successful response holds.
struct Extent {
  uint64_t offset;
  uint64_t total;
};

// Empty if the body is not what the headers promise.
std::optional<Extent> extent_of(const HttpResponse& response) {
  if (response.status == 200) return Extent{0, response.body.size()};
  const std::string_view range = response.header("content-range");  // as "bytes 0-9/443"
  const size_t dash = range.find('-');
  const size_t slash = range.find('/');
  if (response.status != 206 || !range.starts_with("bytes ") || dash >= slash ||
      slash == std::string_view::npos)
    return std::nullopt;
  const auto first = parse_number<uint64_t>(range.substr(6, dash - 6));
  const auto last = parse_number<uint64_t>(range.substr(dash + 1, slash - dash - 1));
  const auto total = parse_number<int64_t>(range.substr(slash + 1));
  if (!first || !last || !total || *total < 0 || *first > *last || *last >= static_cast<uint64_t>(*total) ||
      response.body.size() + response.unread_bytes != *last - *first + 1)
    return std::nullopt;
  return Extent{*first, static_cast<uint64_t>(*total)};
}

// Some servers describe an empty object by a range that cannot exist.
bool is_empty_object(const HttpResponse& response) {
  return response.status == 206 && response.body.empty() && response.header("content-range").ends_with("/0");
}

bool holds_all(const HttpResponse& response) { return extent_of(response)->total == response.body.size(); }

// Requests that one range serves, and so are fetched together.
struct Stretch {
  uint64_t offset;
  uint64_t end;
  std::span<const Request> requests;
};

std::vector<Stretch> merge_neighbours(std::span<const Request> requests) {
  std::vector<Stretch> stretches;
  for (const Request& request : requests) {
    Stretch* last = stretches.empty() ? nullptr : &stretches.back();
    if (last != nullptr && request.offset <= last->end + round_trip_bytes &&
        request.end() - last->offset <= most_per_request) {
      last->end = std::max(last->end, request.end());
      last->requests = {last->requests.data(), last->requests.size() + 1};
    } else {
      stretches.push_back({request.offset, request.end(), {&request, 1}});
    }
  }
  return stretches;
}

}  // namespace

std::unique_ptr<Object> Object::open(std::shared_ptr<const Service> service, std::string name,
                                     FirstRead first, uint64_t most_bytes) {
  std::unique_ptr<Object> object(new Object(std::move(service), std::move(name), most_bytes));
  object->first_ = object->get_first(first);
  if (object->is_missing(object->first_)) return nullptr;
  const Extent extent = *extent_of(object->first_);
  object->first_offset_ = extent.offset;
  object->size_ = extent.total;
  object->fetch_unread();
  if (object->first_.is_gzipped() && starts_as_gzip(object->first_.body)) object->undo_gzip();
  return object;
}

void Object::undo_gzip() {
  encoded_ = first_.body;
  first_.body = decode_gzip(encoded_, most_bytes_, decoded_);
  size_ = first_.body.size();
}

void Object::keep_encoding() {
  first_.body = std::exchange(encoded_, {});
  size_ = first_.body.size();
}

std::string Object::lasting_version() const {
  const std::string_view modified = header("last-modified");
  // A web server may make its ETag of that date, which misses another change within the same second.
  if (modified.empty() ? version().empty() : modified == header("date")) return {};
  return concat(header("etag"), ' ', modified);
}

void Object::fetch_unread() {
  if (first_.unread_bytes == 0) return;
  const MutableBytes all = first_.storage.span().first(first_.body.size() + first_.unread_bytes);
  read(first_offset_ + first_.body.size(), all.last(first_.unread_bytes));
  first_.body = all;
  first_.unread_bytes = 0;
}

HttpResponse Object::get(const std::string& range, HttpRequest request) const {
  request.path = Service::request_for("GET", name_).path;
  if (!range.empty()) request.headers = {{"range", "bytes=" + range}};
  request.most_bytes = most_bytes_;
  const auto start = parse_number<uint64_t>(range.substr(0, range.find('-')));
  HttpResponse answer = service_->send(request, [&](const HttpResponse& response) -> std::string {
    if (is_empty_object(response)) return "";
    const auto extent = extent_of(response);
    if (!extent)
      return concat("the body of the server's answer (HTTP ", response.status,
                    ") is not what its headers promise");
    const bool is_other = response.status == 206 && (range.empty() || (start && *start != extent->offset));
    return is_other ? "the server sent another range than was asked for" : "";
  });
  if (is_empty_object(answer)) answer.status = 200;
  return answer;
}

// Empty if the server will not serve it, or the object is empty.
std::optional<HttpResponse> Object::get_suffix(uint64_t bytes) const {
  if (bytes == 0 || !service_->serves_suffixes()) return std::nullopt;
  HttpResponse response = get(concat('-', bytes), {.most_unranged_bytes = bytes + round_trip_bytes});
  if (!response.is_abandoned && response.status != 400 && response.status != 416 && response.status != 501)
    return response;
  return std::nullopt;
}

HttpResponse Object::get_part(FirstRead first) const {
  const bool is_whole = first.part == FirstRead::Part::whole;
  if (is_whole && first.exact) return get("");
  const bool is_suffix = first.part == FirstRead::Part::suffix;
  if (auto response = is_suffix ? get_suffix(first.bytes) : std::nullopt) return std::move(*response);
  // Without suffixes this only learns the size.
  const uint64_t least = is_whole ? most_per_request : first.exact ? 1 : round_trip_bytes;
  HttpResponse response = get(concat("0-", std::max(least, is_suffix ? 0 : first.bytes) - 1),
                              {.split_bytes = is_whole ? most_per_request : 0});
  if (is_suffix && first.bytes > 0 && response.succeeded() && !response.body.empty())
    service_->avoid_suffixes();
  // An empty object has no first byte.
  return response.status == 416 ? get("") : std::move(response);
}

// All of the object, unless its other parts can be fetched later and be known to fit.
HttpResponse Object::get_first(FirstRead first) const {
  HttpResponse response = get_part(first);
  const auto is_part = [&] { return response.succeeded() && !holds_all(response); };
  const int64_t seconds = service_->seconds_in_doubt(response);
  if (seconds > 0 && is_part() && extent_of(response)->total > most_per_request) {
    const Waiting waiting;
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    response = get_part(first);
  }
  if (response.succeeded() && response.is_compressed() && !response.is_gzipped() &&
      service_->encodes_transfers())
    return get("", {.decode = true});
  const bool needs_all = response.is_gzipped() || service_->seconds_in_doubt(response) > 0;
  return needs_all && is_part() ? get("") : std::move(response);
}

// Throws for any other failure.
bool Object::is_missing(const HttpResponse& response) const {
  if (response.succeeded()) return false;
  if (service_->says_missing(response)) return true;
  // A bad signature or an expired token has another code.
  const Complaint complaint = Complaint::of(response);
  const bool may_be_missing = response.status == 403 &&
                              (complaint.code.empty() || complaint.code == "AccessDenied") &&
                              complaint.message.find("expired") == std::string::npos;
  if (may_be_missing && service_->settings().forbidden_is_missing) return true;
  service_->fail(response, may_be_missing
                               ? "; a bucket that you may not list also answers so for a key that does not "
                                 "exist, which the option forbidden_is_missing=true accepts"
                               : "");
}

void Object::read_sorted(std::span<const Request> requests) {
  // What the opening request did not bring, in pieces that are not too large.
  const uint64_t held_end = first_offset_ + first_.body.size();
  std::vector<Request> wanted;
  const auto want = [&](const Request& request, uint64_t begin, uint64_t end) {
    for (; begin < end; begin += most_per_request)
      wanted.push_back(
          {begin, request.into.subspan(begin - request.offset, std::min(most_per_request, end - begin))});
  };
  for (const Request& request : requests) {
    serve_overlap(request, first_offset_, first_.body);
    want(request, request.offset, std::min(request.end(), first_offset_));
    want(request, std::max(request.offset, held_end), request.end());
  }
  std::sort(wanted.begin(), wanted.end(),
            [](const Request& a, const Request& b) { return a.offset < b.offset; });

  const std::vector<Stretch> stretches = merge_neighbours(wanted);
  overlap_requests(stretches.size(), service_->settings().requests_in_flight, [&](size_t i) {
    const Stretch& stretch = stretches[i];
    if (stretch.requests.size() == 1) return fetch(stretch.offset, stretch.requests[0].into);
    const Buffer merged(stretch.end - stretch.offset);
    fetch(stretch.offset, merged.span());
    for (const Request& request : stretch.requests) serve_overlap(request, stretch.offset, merged.span());
  });
}

// The version is checked in the response, since not every server honours If-Match.
void Object::fetch(uint64_t offset, MutableBytes into) const {
  while (!into.empty()) {
    const HttpResponse response = get(concat(offset, '-', offset + into.size() - 1), {.into = into});
    if (response.status == 416 || is_missing(response)) throw Replaced();
    const Extent extent = *extent_of(response);
    const bool is_same = version().empty() ? response.header("etag") == header("etag") &&
                                                 response.header("last-modified") == header("last-modified")
                                           : service_->version_of(response) == version();
    if (!is_same || extent.total != size_ || response.is_compressed() != first_.is_compressed())
      throw Replaced();
    if (response.body.data() != into.data()) serve_overlap({offset, into}, extent.offset, response.body);
    // A server may send less than was asked for, if it says so.
    const size_t count = std::min(into.size(), extent.offset + response.body.size() - offset);
    offset += count;
    into = into.subspan(count);
  }
}

}  // namespace zarr::core
