"""A requeued job that overlaps its predecessor on S3 loses nothing that either has stored."""

import os
import random

import pytest
from interop import overlap
from interop.job import Job

at_random_moments = pytest.mark.parametrize("seed", range(4))


@pytest.fixture(scope="module")
def pair():
    with Job(os.environ) as first, Job(os.environ) as second:
        yield [first, second]


@pytest.fixture
def jobs(pair):
    yield pair
    overlap.end_runs(pair)


@pytest.fixture
def output(s3, s3fs):
    key, secret = s3.credentials.values()
    # s3fs must not answer from a listing that it made before the last job.
    access = {"endpoint_url": s3.endpoint, "key": key, "secret": secret, "use_listings_cache": False}
    return overlap.Output(s3.url, s3.options, {"storage_options": access})


@at_random_moments
def test_the_older_job_is_fenced_off(output, jobs, seed):
    overlap.check_takeover(output, *jobs, random.Random(seed))


@at_random_moments
def test_jobs_that_race_keep_all_committed_steps(output, jobs, seed):
    overlap.check_race(output, *jobs, random.Random(seed))


@at_random_moments
@pytest.mark.parametrize("kind", ["array", "ragged"])
def test_each_append_that_succeeded_is_there_once(output, jobs, kind, seed):
    overlap.check_appends(output, kind, *jobs, random.Random(seed))
