<?php

#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
final class WeakReference {}

#[\Sengi\NativeFirst, \Sengi\StrictProperties, \Sengi\Unserializable]
final class WeakMap implements ArrayAccess, IteratorAggregate, Countable
{
    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, 'entries');
    }

    #[\Sengi\Hidden]
    public function entries(): Generator
    {
        foreach ($this->keyIds() as $id) {
            if ($this->keyWithId($id) !== null) {
                yield $this->keyWithId($id) => $this[$this->keyWithId($id)];
            }
        }
    }
}
