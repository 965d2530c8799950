;; Writes a float32 from $score on for each row between $row and $end. A row is $width int8 components and a
;; float32 scale. The query is at address 0, widened to int16.
(module
  (import "host" "memory" (memory 1))
  (func (export "score")
    (param $row i32) (param $end i32) (param $width i32) (param $queryScale f32) (param $score i32)
    (local $query i32) (local $sums v128)
    (loop $rows
      (local.set $sums (i32x4.splat (i32.const 0)))
      (local.set $query (i32.const 0))
      (loop $components
        (local.set $sums (i32x4.add (local.get $sums) (i32x4.add
          (i32x4.dot_i16x8_s (v128.load8x8_s (local.get $row)) (v128.load (local.get $query)))
          (i32x4.dot_i16x8_s (v128.load8x8_s offset=8 (local.get $row)) (v128.load offset=16 (local.get $query))))))
        (local.set $row (i32.add (local.get $row) (i32.const 16)))
        (local.set $query (i32.add (local.get $query) (i32.const 32)))
        (br_if $components (i32.lt_u (local.get $query) (i32.shl (local.get $width) (i32.const 1)))))
      (f32.store (local.get $score) (f32.mul
        (f32.mul (local.get $queryScale) (f32.load (local.get $row)))
        (f32.convert_i32_s (i32.add
          (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
          (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums)))))))
      (local.set $row (i32.add (local.get $row) (i32.const 4)))
      (local.set $score (i32.add (local.get $score) (i32.const 4)))
      (br_if $rows (i32.lt_u (local.get $row) (local.get $end))))))
