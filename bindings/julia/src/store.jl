# Opening and closing stores.

"""
    zarr_open(url, mode="r"; options...) -> ZarrStore
    zarr_open(f, url, mode="r"; options...)

Opens a folder, a `.zip` file, `memory://`, or a URL with `http(s)`, `s3`, `gs` or `az`. With a function, returns
`f(store)` and closes the store.

`mode` is `"r"`, `"r+"` (must exist), `"a"` (create if absent), `"w"` (replace) or `"w-"` (fail if present).
The options are those of the C library, such as `threads=4` or `cache_bytes="64M"`; a vector sets one several
times. `block_bytes`, 32 MiB by default, is how much iteration, reductions and broadcasts read at a time.
"""
function zarr_open(url::AbstractString, mode::AbstractString="r"; block_bytes=32 * 2^20, options...)
    block_bytes isa Integer && block_bytes > 0 ||
        throw(ArgumentError("block_bytes must be a positive integer, not $(repr(block_bytes))"))
    handle = with_options(options) do settings
        Handle{C.zarr_store}(C.zarr_store_open, C.zarr_store_close, url, mode, settings)
    end
    name = get_text(C.zarr_store_name, handle)
    return ZarrStore(handle, name, location(name), block_bytes, ReentrantLock(), Resource[], 64)
end

function with_options(f, options)
    return temporary(C.zarr_options, C.zarr_options_new, C.zarr_options_free) do settings
        for (key, given) in pairs(options), value in (given isa Union{AbstractVector,Tuple} ? given : (given,))
            # Julia's own message would show the value, which may be a secret.
            '\0' in string(key, value) && throw(ArgumentError("an option holds a NUL character"))
            isnothing(value) || C.zarr_options_set(settings, String(key), string(value))
        end
        f(settings)
    end
end

function location(url::AbstractString)
    path = chopprefix(url, "file://")
    return occursin("://", path) ? rstrip(path, '/') : ispath(path) ? realpath(path) : abspath(path)
end

"Makes a handle that closes with the store, since the garbage collector may leave it open for long."
function child(::Type{T}, store::ZarrStore, open, free, arguments...) where {T}
    handle = Handle{T}(open, free, arguments...)
    @lock store.lock begin
        if length(store.children) >= store.prune_at
            store.prune_at = 2 * length(filter!(isopen, store.children)) + 64
        end
        push!(store.children, handle.resource)
    end
    return handle
end

"""
    close(store::ZarrStore)

Closes the store and all that was opened from it. That empties the write buffer, writes a zip archive and
refreshes consolidated metadata, and throws if any of it fails. Closing again does nothing.
"""
function Base.close(store::ZarrStore)
    children = @lock store.lock splice!(store.children, eachindex(store.children))
    failure = nothing
    for resource in push!(reverse!(children), store.handle.resource)
        try
            close(resource)
        catch error
            failure = something(failure, error)
        end
    end
    isnothing(failure) || throw(failure)
    return
end

"""
    flush(store::ZarrStore)

Stores all that is pending, as `close` does, and leaves the store open.
"""
Base.flush(store::ZarrStore) = C.zarr_store_flush(store.handle)

# A copy would have a list of children of its own, and could not close them.
Base.deepcopy_internal(store::ZarrStore, ::IdDict) = store

zarr_open(f::Function, url::AbstractString, mode...; options...) = closing(f, zarr_open(url, mode...; options...))
