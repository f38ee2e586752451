<?php

#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
final class ReflectionFiber
{
    private Fiber $__fiber;

    public function __construct(Fiber $fiber)
    {
        $this->__fiber = $fiber;
    }

    public function getFiber(): Fiber
    {
        return $this->__fiber;
    }

    public function getExecutingFile(): ?string
    {
        return array_first(array_column($this->getTrace(0), 'file'));
    }

    public function getExecutingLine(): ?int
    {
        return array_first(array_column($this->getTrace(0), 'line'));
    }

    public function getCallable(): callable
    {
        return __fiber_callback($this->__fiber)
            ?? throw new Error('Cannot fetch the callable from a fiber that has terminated');
    }

    public function getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array
    {
        $withObjects = ($options & DEBUG_BACKTRACE_PROVIDE_OBJECT) !== 0;
        return __fiber_trace($this->__fiber, $withObjects, !($options & DEBUG_BACKTRACE_IGNORE_ARGS))
            ?? throw new Error('Cannot fetch information from a fiber that has not been started or is terminated');
    }
}
