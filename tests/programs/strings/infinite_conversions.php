<?php
printf("%+f %+e %+g %+5F|%f %+f|%+f\n", INF, INF, INF, INF, -INF, -INF, NAN);
