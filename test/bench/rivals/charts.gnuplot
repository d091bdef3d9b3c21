# Draws the benchmark page's charts from the files that report.sql writes.
set terminal svg size 760, 420 font 'sans-serif,13' background 'white'
set datafile separator tab
set border 3 linecolor '#666666'
set tics nomirror
set style fill solid noborder
blue = '#1f6fb4'
orange = '#e08214'

set yrange [*:*] reverse
set offsets 0, 0, 0.6, 0.6
set ytics scale 0
set grid xtics linecolor '#cccccc'

set output 'size.svg'
set title 'Size for a million ids'
set xlabel 'megabytes'
set xrange [0:*]
plot 'rivals.tsv' using ($2 / 2):0:($2 / 2):(0.35):ytic(1) with boxxyerror linecolor rgb blue notitle, \
     '' using 2:0:(sprintf('%.1f', $2)) with labels left offset 0.5, 0 notitle

set output 'latency.svg'
set title 'One look-up among a million ids: the dot is p50, the line ends at p99'
set xlabel 'microseconds (logarithmic)'
set logscale x
set xrange [0.05:*]
set key top right
plot 'rivals.tsv' using 3:($0 - 0.15):3:4:ytic(1) with xerrorbars pointtype 7 pointsize 0.7 linewidth 2 linecolor rgb blue title 'absent id', \
     '' using 5:($0 + 0.15):5:6 with xerrorbars pointtype 5 pointsize 0.6 linewidth 2 linecolor rgb orange title 'present id'

set output 'rate.svg'
set title 'False positives for a million ids'
set xlabel 'megabytes'
set ylabel 'percent of absent ids (logarithmic)'
unset logscale x
unset offsets
set logscale y
set xrange [0.5:2]
set yrange [0.05:15] noreverse
set ytics (0.1, 1, 5, 10) scale 1
set grid ytics
of(kind, y) = strcol(1) eq kind ? y : NaN
plot 'theory.tsv' using 2:(of('blocked', $3)) with lines linecolor rgb blue title 'blocked, theory', \
     'rates.tsv' using 2:(of('blocked', $4)) with points pointtype 7 pointsize 0.7 linecolor rgb blue title 'measured', \
     'theory.tsv' using 2:(of('classic', $3)) with lines linecolor rgb orange title 'classic, theory', \
     'rates.tsv' using 2:(of('classic', $4)) with points pointtype 5 pointsize 0.6 linecolor rgb orange title 'measured'
