// Draws boids and trails with WebGL2. A snapshot is uploaded once; between frames only a few uniforms change.

import { BODY, TRAIL_PIECE } from "./shaders.js";
import { COLOR, POSE, SIZE, WORDS, X } from "./snapshot.js";

/** @import { Snapshot } from "./snapshot.js" */
/** @import { Scene } from "./stage.js" */

/** @typedef {{ buffer: WebGLBuffer, layout: WebGLVertexArrayObject, serial: number }} Upload */

const UNIFORMS = ["camera", "screen", "world", "moment", "leastLength", "rimShade"];

export class GlPainter {
  kind = "webgl";
  /** @type {Map<Snapshot, Upload>} */
  #uploads = new Map();
  #gl;
  #body;
  #trail;

  /** Gives null where WebGL2 is off or broken. */
  static create() {
    const canvas = document.createElement("canvas");
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
    try {
      return gl && new GlPainter(canvas, gl);
    } catch (error) {
      console.warn("Drawing without WebGL.", error);
      return null;
    }
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.canvas = canvas;
    this.#gl = gl;
    this.#body = compile(gl, BODY);
    this.#trail = compile(gl, TRAIL_PIECE);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Scene} scene */
  paint(scene) {
    const gl = this.#gl;
    const { width, height } = this.canvas;
    const { camera, ratio, current, trails } = scene;
    gl.viewport(0, 0, width, height);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT);

    const [left, top, right, bottom] = camera.area;
    const corner = camera.toScreen({ x: left, y: bottom });
    const [across, down] = [(right - left) * camera.scale, (bottom - top) * camera.scale];
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(corner.x * ratio, height - corner.y * ratio, Math.ceil(across * ratio), Math.ceil(down * ratio));
    if (trails.length > 0) this.#draw(this.#trail, scene, trails);
    this.#draw(this.#body, scene, [current]);
    this.#forgetAllBut(scene.playback.snapshots);
  }

  /**
   * @param {ReturnType<typeof compile>} shader
   * @param {Scene} scene
   * @param {Snapshot[]} snapshots
   */
  #draw({ program, uniforms }, { camera, ratio, wrap, leastLength, rimShade, playback }, snapshots) {
    const gl = this.#gl;
    gl.useProgram(program);
    gl.uniform3f(uniforms.camera, camera.x, camera.y, camera.scale * ratio);
    gl.uniform2f(uniforms.screen, camera.screen.width * ratio, camera.screen.height * ratio);
    gl.uniform3f(uniforms.world, camera.world.width, camera.world.height, Number(wrap));
    gl.uniform1f(uniforms.leastLength, leastLength * ratio);
    gl.uniform1f(uniforms.rimShade, rimShade);
    for (const snapshot of snapshots) {
      if (snapshot.count === 0) continue;
      this.#bind(snapshot);
      gl.uniform2f(uniforms.moment, snapshot.tick - playback.shown, snapshot.span);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, snapshot.count);
    }
  }

  /** @param {Snapshot} snapshot */
  #bind(snapshot) {
    const gl = this.#gl;
    const upload = this.#uploads.get(snapshot) ?? createUpload(gl);
    this.#uploads.set(snapshot, upload);
    gl.bindVertexArray(upload.layout);
    if (upload.serial === snapshot.serial) return;
    upload.serial = snapshot.serial;
    gl.bindBuffer(gl.ARRAY_BUFFER, upload.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, snapshot.words, gl.DYNAMIC_DRAW, 0, snapshot.count * WORDS);
  }

  /** @param {Snapshot[]} kept */
  #forgetAllBut(kept) {
    if (this.#uploads.size <= kept.length) return;
    for (const [snapshot, { buffer, layout }] of this.#uploads) {
      if (kept.includes(snapshot)) continue;
      this.#gl.deleteBuffer(buffer);
      this.#gl.deleteVertexArray(layout);
      this.#uploads.delete(snapshot);
    }
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @returns {Upload}
 */
function createUpload(gl) {
  const [buffer, layout, stride] = [gl.createBuffer(), gl.createVertexArray(), 4 * WORDS];
  gl.bindVertexArray(layout);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  gl.vertexAttribPointer(0, 4, gl.FLOAT, false, stride, 4 * X);
  gl.vertexAttribPointer(1, 2, gl.FLOAT, false, stride, 4 * SIZE);
  gl.vertexAttribPointer(2, 4, gl.UNSIGNED_BYTE, true, stride, 4 * COLOR);
  gl.vertexAttribIPointer(3, 4, gl.UNSIGNED_BYTE, stride, 4 * POSE);
  for (const attribute of [0, 1, 2, 3]) {
    gl.enableVertexAttribArray(attribute);
    gl.vertexAttribDivisor(attribute, 1);
  }
  return { buffer, layout, serial: 0 };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{ vertex: string, fragment: string }} sources
 */
function compile(gl, { vertex, fragment }) {
  const program = gl.createProgram();
  for (const source of [vertex, fragment]) {
    const shader = /** @type {WebGLShader} */ (
      gl.createShader(source === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)
    );
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader));
    throw new Error([gl.getProgramInfoLog(program), logs].join("\n"));
  }
  return {
    program,
    uniforms: Object.fromEntries(UNIFORMS.map((name) => [name, gl.getUniformLocation(program, name)])),
  };
}
