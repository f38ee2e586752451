<?php
namespace Shop;
function total() {}
use function Other\total;
