#pragma once

namespace stagesim {

/// A method of one object, chosen when the two are wired together. It costs one indirect call, and
/// allocates nothing.
template <class Argument>
class Callback {
public:
    template <auto Method, class Object>
    static Callback to(Object& object) {
        Callback callback;
        callback.object_ = &object;
        callback.call_ = [](void* target, Argument argument) {
            (static_cast<Object*>(target)->*Method)(argument);
        };
        return callback;
    }

    explicit operator bool() const { return call_ != nullptr; }
    void operator()(Argument argument) const { call_(object_, argument); }

private:
    void (*call_)(void*, Argument) = nullptr;
    void* object_ = nullptr;
};

}  // namespace stagesim
