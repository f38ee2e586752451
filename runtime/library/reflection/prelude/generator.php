<?php

#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
final class ReflectionGenerator
{
    private Generator $__generator;

    public function __construct(Generator $generator)
    {
        $this->__generator = $generator;
    }

    public function getExecutingLine(): int
    {
        return $this->__whileOpen()['line'];
    }

    public function getExecutingFile(): string
    {
        return $this->__whileOpen()['file'];
    }

    public function getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array
    {
        $this->__whileOpen();
        $trace = $place = [];
        foreach ($this->__chain() as $generator) {
            $facts = __describe_generator($generator);
            $call = $place + ['function' => $facts['name']];
            if ($facts['class'] !== null) {
                $call['class'] = $facts['class'];
                if ($facts['this'] !== null && $options & DEBUG_BACKTRACE_PROVIDE_OBJECT) {
                    $call['object'] = $facts['this'];
                }
                $call['type'] = $facts['this'] === null ? '::' : '->';
            }
            // A suspended generator keeps only the variables that it still needs, so its arguments are not known.
            if (!($options & DEBUG_BACKTRACE_IGNORE_ARGS) && self::__reflect($facts)->getNumberOfParameters() === 0) {
                $call['args'] = [];
            }
            $trace[] = $call;
            $place = ['file' => $facts['file'], 'line' => $facts['line']];
        }
        return array_reverse($trace);
    }

    public function getFunction(): ReflectionFunctionAbstract
    {
        return self::__reflect(__describe_generator($this->__generator));
    }

    public function getThis(): ?object
    {
        return $this->__whileOpen()['this'];
    }

    public function getExecutingGenerator(): Generator
    {
        $this->__whileOpen();
        return array_last($this->__chain());
    }

    public function isClosed(): bool
    {
        return __describe_generator($this->__generator)['closed'];
    }

    private static function __reflect(array $facts): ReflectionFunctionAbstract
    {
        return $facts['closure'] === null && $facts['class'] !== null
            ? new ReflectionMethod($facts['class'], $facts['name'])
            : new ReflectionFunction($facts['closure'] ?? $facts['name']);
    }

    private function __whileOpen(): array
    {
        $facts = __describe_generator($this->__generator);
        if ($facts['closed']) {
            throw new ReflectionException('Cannot fetch information from a closed Generator');
        }
        return $facts;
    }

    // The generator, and those that it waits for in `yield from`.
    private function __chain(): array
    {
        $chain = [];
        for ($next = $this->__generator; $next !== null; $next = $facts['inner']) {
            $facts = __describe_generator($next);
            if (!$facts['closed']) {
                $chain[] = $next;
            }
        }
        return $chain;
    }
}
