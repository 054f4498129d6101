# Owning the library's handles, so that no order of use, close and garbage collection can crash.

"A pointer, with the number of calls that are using it."
mutable struct Resource
    const pointer::Ptr{Cvoid}
    const free::Function
    @atomic users::Int
    @atomic is_closed::Bool
end

# Serialization makes a pointer null.
Base.isopen(resource::Resource) = !(@atomic resource.is_closed) && resource.pointer != C_NULL

"Marks the resource as closed. Of all that try, only one gets `true`, and must free it."
claim(resource::Resource) = !(@atomicswap resource.is_closed = true)

function Base.close(resource::Resource)
    claim(resource) || return
    while (@atomic resource.users) > 0  # calls on other threads
        sleep(0.001)
    end
    resource.free(resource.pointer)
    return
end

"Frees its resource when it is collected. A store lists the resources alone, which keeps no handle alive."
mutable struct Handle{T<:C.Opaque}
    const resource::Resource

    function Handle(pointer::Ptr{T}, free) where {T}
        return finalizer(abandon, new{T}(Resource(pointer, free, 0, false)))
    end
end

# A finalizer can neither wait nor throw. At exit it runs while other threads may still be in a call.
function abandon(handle::Handle)
    resource = handle.resource
    claim(resource) && (@atomic resource.users) == 0 || return
    try
        resource.free(resource.pointer)
    catch error
        error isa ZarrError || rethrow()
        Core.println(Core.stderr, "LibZarr: closing in a finalizer failed: ", error.message)
    end
    return
end

"Calls `open(arguments..., out)`, and owns what that gives."
Handle{T}(open, free, arguments...) where {T} = Handle(get_value(Ptr{T}, open, arguments...), free)

Base.isopen(handle::Handle) = isopen(handle.resource)
Base.close(handle::Handle) = close(handle.resource)

# A copy of the pointer would outlive the close.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

function C.acquire(handle::Handle{T}) where {T}
    resource = handle.resource
    @atomic resource.users += 1
    isopen(resource) && return Ptr{T}(resource.pointer)
    C.release(handle)
    throw(ArgumentError("this $(chopprefix(string(nameof(T)), "zarr_")) is closed"))
end

function C.release(handle::Handle)
    resource = handle.resource
    @atomic resource.users -= 1
    return
end

"A pointer that is valid while its owner is open."
struct Borrowed{T}
    owner::Handle
    pointer::Ptr{T}
end

C.acquire(borrowed::Borrowed) = (C.acquire(borrowed.owner); borrowed.pointer)
C.release(borrowed::Borrowed) = C.release(borrowed.owner)

"Returns `f(object)`, and closes the object. A failed close does not hide an exception from `f`."
function closing(f, object)
    result = try
        f(object)
    catch
        try
            close(object)
        catch error
            error isa ZarrError || rethrow()
            @warn "Closing failed too: $(error.message)"
        end
        rethrow()
    end
    close(object)
    return result
end

"Returns `f(pointer)` for a pointer from `make(arguments..., out)`, and frees it."
function temporary(f, ::Type{T}, make, free, arguments...) where {T}
    pointer = get_value(Ptr{T}, make, arguments...)
    try
        return f(pointer)
    finally
        free(pointer)
    end
end
