# Turning a declaration into a function that guards its handles and throws on failure.

abstract type Opaque end

"Gives the pointer of a handle, which cannot be closed until `release`."
acquire(pointer::Ptr) = pointer
release(::Ptr) = nothing

function failure(status::Int32)
    name = chopprefix(unsafe_string(zarr_status_name(status)), "ZARR_")
    return ZarrError(Symbol(lowercase(name)), unsafe_string(zarr_last_error()))
end

# The last error belongs to the thread. Nothing between the call and `failure` yields, so the task stays
# on that thread, and no finalizer runs there, whose own failure would replace the message.
function checked(call)
    return quote
        GC.enable_finalizers(false)
        try
            status = $call
            status == ZARR_OK || throw(failure(status))
            nothing
        finally
            GC.enable_finalizers(true)
        end
    end
end

function holding(handle::Symbol, pointer::Symbol, body)
    return quote
        $pointer = acquire($handle)
        try
            GC.@preserve $handle $body
        finally
            release($handle)
        end
    end
end

function definition(declaration::Expr)
    signature, result = declaration.args
    name, parameters... = signature.args
    # Renamed, since a parameter such as `release` would hide the function of that name.
    names = [gensym(parameter.args[1]) for parameter in parameters]
    types = [parameter.args[2] for parameter in parameters]
    passed = [eval(type) <: Ptr{<:Opaque} ? gensym(each) : each for (each, type) in zip(names, types)]
    call = Expr(:call, Expr(:$, :entry), (:($each::$type) for (each, type) in zip(passed, types))...)

    # Other threads may collect garbage during a long call, where Julia can allow that.
    can_fail = result === :zarr_status
    body = can_fail && VERSION >= v"1.12" ? :(@ccall gc_safe = true $call::$result) : :(@ccall $call::$result)
    can_fail && (body = checked(body))
    for (handle, pointer) in zip(names, passed)
        handle === pointer || (body = holding(handle, pointer, body))
    end
    push!(NAMES, name)
    return :(function $name($(names...))
        entry = address($(length(NAMES)))
        return $body
    end)
end

"Defines a function for each line of the form `name(argument::Type, ...)::Type`."
macro declare(block)
    return esc(Expr(:block, (definition(line) for line in block.args if line isa Expr)...))
end
