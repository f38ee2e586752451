<?php

#[\Sengi\StrictProperties, \Sengi\Uncloneable, \Sengi\Unserializable]
final class Fiber {}

final class FiberError extends Error {}
